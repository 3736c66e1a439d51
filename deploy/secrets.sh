#!/bin/sh
# Prints fresh secrets, as the .env file that Compose and Kubernetes both read.
set -eu
for name in TALKPOINT_API_KEY TALKPOINT_SERVICE_TOKEN POSTGRES_PASSWORD REDIS_PASSWORD QDRANT_API_KEY; do
    echo "$name=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"
done
