# Both containers on one address, as with host networking or in a Kubernetes pod. Their memory stays apart.
services:
  sim:
    network_mode: service:stack
