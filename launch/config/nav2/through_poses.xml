<!-- Unlike Nav2's stock tree, this keeps a plan until it is blocked or the goals change, since a steered vehicle
     that plans anew just before a pose has to loop. fieldtrial takes away the poses that have been passed.
     No recovery turns on the spot, which a steered vehicle cannot do. -->
<root BTCPP_format="4" main_tree_to_execute="ThroughPoses">
  <BehaviorTree ID="ThroughPoses">
    <RecoveryNode number_of_retries="3">
      <Sequence>
        <ComputePathThroughPoses goals="{goals}" path="{path}" planner_id="GridBased" error_code_id="{compute_path_error_code}"/>
        <PipelineSequence>
          <RateController hz="4.0">
            <Fallback>
              <Sequence>
                <Inverter><GlobalUpdatedGoal/></Inverter>
                <IsPathValid path="{path}"/>
              </Sequence>
              <ComputePathThroughPoses goals="{goals}" path="{path}" planner_id="GridBased" error_code_id="{compute_path_error_code}"/>
            </Fallback>
          </RateController>
          <FollowPath path="{path}" controller_id="FollowPath" error_code_id="{follow_path_error_code}"/>
        </PipelineSequence>
      </Sequence>
      <RoundRobin>
        <Wait wait_duration="1.0"/>
        <Sequence>
          <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
          <Wait wait_duration="1.0"/>
        </Sequence>
        <BackUp backup_dist="1.0" backup_speed="0.4"/>
      </RoundRobin>
    </RecoveryNode>
  </BehaviorTree>
</root>
