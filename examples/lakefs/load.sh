#!/bin/sh
# The pipeline: replaces `customers`, and adds one day's file to `orders`.
set -eu
tables="lakefs://sample/$TIDEGATE_BRANCH/tables"
lakectl fs upload --source data/customers.csv "$tables/customers/customers.csv"
lakectl fs upload --source "$1" "$tables/orders/$TIDEGATE_KEY.csv"
