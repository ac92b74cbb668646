# The simulator, the bridge and the reference stack. From the root of the source:
#   docker build -f docker/Dockerfile -t fieldtrial .
ARG ROS_DISTRO=jazzy
# Debian or Ubuntu, with ROS 2 in /opt/ros/$ROS_DISTRO.
ARG BASE_IMAGE=ros:${ROS_DISTRO}-ros-base


FROM ${BASE_IMAGE} AS ros
ARG ROS_DISTRO
# The bridge offers the interfaces that it finds. Another middleware goes here too: rmw_cyclonedds_cpp.
ARG ROS_PACKAGES="ackermann_msgs nav2_msgs simulation_interfaces vision_msgs xacro"
ENV ROS_DISTRO=${ROS_DISTRO}
RUN missing=$(for package in $ROS_PACKAGES; do \
        [ -d "/opt/ros/$ROS_DISTRO/share/$package" ] || echo "ros-$ROS_DISTRO-$package" | tr _ -; done) \
    && if [ -n "$missing" ]; then \
        apt-get update && apt-get install -y --no-install-recommends $missing && rm -rf /var/lib/apt/lists/*; \
    fi


FROM ros AS build
# A folder of the build context with a fieldtrial_*.deb and a fieldtrial-ros2 that fit the base image.
# Without one, both are compiled here.
ARG PREBUILT=
COPY . /src
RUN cd /src && mkdir /out && if [ -n "$PREBUILT" ]; then \
        cp "$PREBUILT"/fieldtrial_*.deb "$PREBUILT"/fieldtrial-ros2 /out; \
    else \
        { command -v make || scripts/install-packages make; } \
        && bash -c '. "/opt/ros/$ROS_DISTRO/setup.bash" && make ros dist' \
        && cp target/dist/fieldtrial_*.deb target/release/fieldtrial-ros2 /out && rm -r target; \
    fi && cp docker/entrypoint /out/fieldtrial-entrypoint


FROM ros
COPY --from=build /out /tmp/out
# dpkg is enough, and needs no network, if the base image has GDAL.
RUN { dpkg --install /tmp/out/*.deb 2>/dev/null \
        || { apt-get update && apt-get install -y --no-install-recommends --fix-broken /tmp/out/*.deb; }; } \
    && install /tmp/out/fieldtrial-ros2 /tmp/out/fieldtrial-entrypoint /usr/bin \
    && rm -rf /tmp/out /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /tmp fieldtrial \
    && install --directory --owner fieldtrial --group fieldtrial /work
# ROS 2 keeps its logs under HOME, whoever the user is.
ENV HOME=/tmp
USER 10001:10001
WORKDIR /work
ENTRYPOINT ["fieldtrial-entrypoint"]
# With no command it is the reference stack, so that compose.yaml can give this image a stack's place.
CMD ["python3", "/usr/share/fieldtrial/examples/reference_stack", "navigate"]
