# A job for .gitlab-ci.yml. Its image needs texmigrate, which needs no library.
texmigrate:
  stage: test
  script:
    - texmigrate check --format=gitlab > gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
