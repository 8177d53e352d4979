#!/bin/sh
# Downloads what the Maven tests need into the local repository, so that they run without the network.
set -eu
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp "$(dirname "$0")/pom.xml" "$project"
mkdir -p "$project/src/test/java"
echo 'class WarmTest { @org.junit.jupiter.api.Test void runs() {} }' >"$project/src/test/java/WarmTest.java"
mvn --batch-mode --quiet --file "$project/pom.xml" test
