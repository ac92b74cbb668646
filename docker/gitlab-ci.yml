# Copy into .gitlab-ci.yml in a stack's repository that has a Dockerfile, and fieldtrial as the submodule fieldtrial/.
# It needs a runner that allows Docker in Docker, and the project's container registry.
fieldtrial:
  image: docker:28-cli
  services: [docker:28-dind]
  timeout: 1h
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    DOCKER_TLS_CERTDIR: /certs
    COMPOSE_FILE: fieldtrial/docker/compose.yaml
    STACK_IMAGE: stack-under-test
    MISSION_DIR: $CI_PROJECT_DIR
    # MISSION: missions/patrol.yaml
  before_script:
    - apk add --no-cache git
    - echo "$CI_REGISTRY_PASSWORD" | docker login --username "$CI_REGISTRY_USER" --password-stdin "$CI_REGISTRY"
    # Each version of fieldtrial is built once.
    - export FIELDTRIAL_IMAGE="$CI_REGISTRY_IMAGE/fieldtrial:$(git rev-parse HEAD:fieldtrial)"
    - docker pull "$FIELDTRIAL_IMAGE" || { docker compose build sim && docker push "$FIELDTRIAL_IMAGE"; }
    - docker tag "$FIELDTRIAL_IMAGE" fieldtrial
  script:
    - docker build --tag "$STACK_IMAGE" .
    # For a campaign: docker compose run --rm campaign
    - docker compose up --exit-code-from sim
  after_script:
    - docker compose logs --no-color stack >results/stack.log
  artifacts:
    when: always
    paths: [results/]
    reports:
      junit: [results/report.junit.xml, results/campaign/report.junit.xml]
