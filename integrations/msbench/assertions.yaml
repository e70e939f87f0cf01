# Add these to a configuration whose assets/fidelity holds this folder and the three programs.
script: |
  sh /agent/assets/fidelity/setup.sh

assertions:
  - comment: scaffolded services match the ones the plan declared
    exec: node /agent/assets/fidelity/validate-service-fidelity.ts
    timeoutMs: 60000
  - comment: the wired datastore matches the one the plan chose
    exec: node /agent/assets/fidelity/validate-datastore-fidelity.ts
    timeoutMs: 60000
  - comment: every gate that has something to judge passes
    exec: node /agent/assets/fidelity/validate-every-gate.ts
    timeoutMs: 60000
