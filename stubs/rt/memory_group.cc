// Memory groups.
#include "stubs/rt/queues.h"

namespace fakenpu::model {

rtError_t rtMemGrpCreate(const char_t* name, const rtMemGrpConfig_t* cfg) {
  const std::string_view text = CheckedName(name, RT_MEM_GRP_NAME_LEN);
  Require(text.find('/') == std::string_view::npos, "the name has a slash");
  Require(Need(cfg).maxMemSize != 0 || cfg->cacheAllocFlag == 0, "a group with a cache needs a size");
  Require(cfg->maxMemSize <= UINT64_MAX / 1024, "the size is too large");
  CreateGroup(TheMachine(), text, cfg->maxMemSize * 1024);
  return RT_ERROR_NONE;
}

rtError_t rtMemGrpAddProc(const char_t* name, int32_t pid, const rtMemGrpShareAttr_t* attr) {
  const std::string_view text = CheckedName(name, RT_MEM_GRP_NAME_LEN);
  Require(Need(attr).read && attr->write && attr->alloc, "a member must be allowed to read, write and allocate");
  AddToGroup(TheMachine(), text, pid, attr->admin);
  return RT_ERROR_NONE;
}

rtError_t rtMemGrpAttach(const char_t* name, int32_t timeout) {
  const std::string_view text = CheckedName(name, RT_MEM_GRP_NAME_LEN);
  Require(timeout > 0 && timeout <= 10000, "the time-out is from 1 to 10000 ms");
  AttachToGroup(TheMachine(), text, timeout);
  return RT_ERROR_NONE;
}

rtError_t rtMemGrpQuery(rtMemGrpQueryInput_t* const input, rtMemGrpQueryOutput_t* output) {
  Need(output);
  if (Need(input).cmd == RT_MEM_GRP_QUERY_GROUP_ADDR_INFO) NotModelled("a query for a group's addresses");
  if (input->cmd == RT_MEM_GRP_QUERY_GROUP_ID) {
    const auto group = GroupNamed(TheMachine(), CheckedName(input->grpQueryGroupId.grpName, RT_MEM_GRP_NAME_LEN));
    if (!group) Refuse(Status::kDriver, "there is no memory group of that name");
    Need(output->groupIdInfo).groupId = static_cast<int32_t>(group->number());
    output->resultNum = 1;
    return RT_ERROR_NONE;
  }
  Require(input->cmd == RT_MEM_GRP_QUERY_GROUPS_OF_PROCESS, "there is no such query");
  const std::optional<GroupSeat> seat = SeatOf(TheMachine(), input->grpQueryByProc.pid);
  output->resultNum = 0;
  if (!seat || output->maxNum == 0) return RT_ERROR_NONE;
  rtMemGrpOfProc_t& answer = Need(output->groupsOfProc);
  WriteText(seat->group.name.view(), answer.groupName, sizeof(answer.groupName));
  answer.attr = {seat->admin, 1, 1, 1, 0};
  output->resultNum = 1;
  return RT_ERROR_NONE;
}

}  // namespace fakenpu::model
