<?xml version="1.0" encoding="UTF-8"?>
<!--
  Room for whole clouds and images. Fast DDS's own shared-memory segment is 0.5 MB, and a best-effort
  subscriber loses a message with any one of its fragments. Give this to fieldtrial and to the stack:

    export FASTRTPS_DEFAULT_PROFILES_FILE=/path/to/fastdds_large_messages.xml   # up to Jazzy
    export FASTDDS_DEFAULT_PROFILES_FILE=/path/to/fastdds_large_messages.xml    # from Kilted

  Between machines, the kernel caps the socket buffers at net.core.rmem_max and net.core.wmem_max.
  Its UDP transport uses every interface: do not count on ROS_AUTOMATIC_DISCOVERY_RANGE to confine it.
-->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>33554432</segment_size>
        <port_queue_capacity>4096</port_queue_capacity>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>large_udp</transport_id>
        <type>UDPv4</type>
        <sendBufferSize>4194304</sendBufferSize>
        <receiveBufferSize>4194304</receiveBufferSize>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="large_messages" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_shared_memory</transport_id>
          <transport_id>large_udp</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
