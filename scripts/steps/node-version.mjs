const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);

if (major < 20 || (major === 20 && minor < 19)) {
  console.error(
    `tidegate: This is Node ${process.versions.node}. Install Node 20.19 or later, from https://nodejs.org.`,
  );
  process.exit(1);
}
