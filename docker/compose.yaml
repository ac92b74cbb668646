# An assessment of a ROS 2 stack. It exits with the verdict, and leaves the reports in results/:
#   STACK_IMAGE=my-stack docker compose up --exit-code-from sim
# Or a campaign, with an image that is built FROM fieldtrial. Its reports are in results/campaign/:
#   STACK_IMAGE=my-stack docker compose run --rm campaign
services:
  stack:
    # The one name to replace. Until then the reference stack drives.
    image: &stack-image ${STACK_IMAGE-${FIELDTRIAL_IMAGE:-fieldtrial}}
    # Compose stops everything when a container that it is attached to ends, and a stack that dies would then
    # escape its verdict. Read its output with `docker compose logs stack`.
    attach: false
    environment:
      # Room for a whole cloud, which a best-effort subscriber loses with any one of its packets.
      FASTDDS_BUILTIN_TRANSPORTS: DEFAULT?sockets_size=4MB
    shm_size: 1g

  # Tells `sim` which ROS 2 the stack's image has, since DDS does not promise that two distributions understand each other.
  stack-distribution:
    image: *stack-image
    entrypoint: [sh, -c, 'echo "$${ROS_DISTRO:-$$(ls /opt/ros 2>/dev/null)}" >/stack/distribution']
    attach: false
    user: root
    network_mode: none
    volumes: [stack:/stack]

  sim:
    image: ${FIELDTRIAL_IMAGE:-fieldtrial}
    # By default in real time, since few stacks answer a lock-step.
    command: >-
      fieldtrial run ${MISSION:-demo_navigate --set ros.lock_step=null} ${RUN_FLAGS:-}
      --stack-image=${STACK_IMAGE:-} --out results --overwrite --wait-for-stack ${WAIT_FOR_STACK:-2min}
    build:
      context: ${FIELDTRIAL_SOURCE:-..}
      dockerfile: docker/Dockerfile
      args:
        ROS_DISTRO: ${STACK_DISTRO:-jazzy}
    volumes:
      - stack:/stack:ro
      - &missions
        type: bind
        source: ${MISSION_DIR:-.}
        target: /work
        bind: {create_host_path: false}
    # The entrypoint at once becomes the owner of that folder, with no capabilities.
    user: root
    init: true
    environment:
      # Two containers can look like one host to Fast DDS, which then sends into memory that they do not share.
      FASTDDS_BUILTIN_TRANSPORTS: UDPv4
      MIX_DISTROS: ${MIX_DISTROS:-}
    # When interrupted, the simulator is stopped first, and has time to finish its record.
    depends_on:
      stack: {condition: service_started}
      stack-distribution: {condition: service_completed_successfully}
    stop_grace_period: 1m

  # Each run starts a stack of its own, so here the stack and the simulator share a container.
  campaign:
    profiles: [campaign]
    image: *stack-image
    entrypoint: fieldtrial-entrypoint
    working_dir: /work
    # Results that are there may be another commit's. A container may not make namespaces.
    command: >-
      fieldtrial campaign ${CAMPAIGN:-campaign.yaml} ${CAMPAIGN_FLAGS:-}
      --out results/campaign --overwrite --trust --isolation domain
    volumes: [*missions]
    user: root
    init: true
    network_mode: none
    shm_size: 1g

volumes:
  stack:
