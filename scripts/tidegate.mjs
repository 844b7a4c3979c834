#!/usr/bin/env node
// Written so that even an old Node can read it, and be told what is wrong.
import("./steps/node-version.mjs").then(() => import("./launch.mjs"));
