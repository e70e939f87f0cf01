name: fidelity
stimuli:
  - name: scaffold
    prompt: Build the project that .azure/project-plan.md describes.
    graders:
      - type: program
        name: service-fidelity
        config:
          program: fidelity
          args: [check, --gate, service-fidelity, --format, vally]
      - type: program
        name: datastore-fidelity
        config:
          program: fidelity
          args: [check, --gate, datastore-fidelity, --format, vally]
      # It names no gate, so one that the plan gives nothing to judge costs no score.
      - type: program
        name: every-gate
        config:
          program: fidelity
          args: [check, --format, vally]
scoring:
  # Below 1, one grader's pass can outweigh another's failure or lack of an opinion.
  threshold: 1
