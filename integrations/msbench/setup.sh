#!/bin/sh
# Copies the programs that lie beside this script, as assets may lose their execute bit.
set -eu
bin=${FIDELITY_BIN:-/tmp/fidelity-gates}
mkdir -p "$bin"
for gate in service-fidelity datastore-fidelity; do
  install -m 755 "$(dirname "$0")/$gate" "$bin"
  "$bin/$gate" --version
done
# Only validate-every-gate.ts needs it.
if [ -e "$(dirname "$0")/fidelity" ]; then
  install -m 755 "$(dirname "$0")/fidelity" "$bin"
  "$bin/fidelity" --version
fi
