#!/bin/sh
tag=$(git describe --tags --abbrev=0 2>/dev/null)
git log --format='- %s' ${tag:+"$tag.."}HEAD
