// Routes, along which the device moves one queue's entries to others.
#include "stubs/tdt/tdt.h"

namespace fakenpu::model {
namespace {

struct Link {
  uint32_t from;
  uint32_t to;
  int32_t status;
};
struct Question {
  std::optional<int32_t> mode;
  std::optional<uint32_t> from;
  std::optional<uint32_t> to;
};

using Route = Record<ResourceKind::kRoute, acltdtQueueRoute, Link>;
using RouteList = Record<ResourceKind::kRouteList, acltdtQueueRouteList, std::vector<Link>>;
using RouteQuery = Record<ResourceKind::kRouteQuery, acltdtQueueRouteQueryInfo, Question>;

template <typename T>
aclError Set(std::optional<T>& field, const void* bytes, size_t size) {
  T value = field.value_or(0);
  ReadParameter(value, bytes, size);
  field = value;
  return ACL_SUCCESS;
}

}  // namespace

acltdtQueueRoute* acltdtCreateQueueRoute(uint32_t srcId, uint32_t dstId) {
  return Route::Create({srcId, dstId, ACL_TDT_QUEUE_ROUTE_UNBIND});
}
aclError acltdtDestroyQueueRoute(const acltdtQueueRoute* route) { return Route::Destroy(route); }

aclError acltdtGetQueueRouteParam(const acltdtQueueRoute* route, acltdtQueueRouteParamType type, size_t len,
                                  size_t* paramRetSize, void* param) {
  const Link& link = Route::Of(route);
  if (type == ACL_TDT_QUEUE_ROUTE_STATUS_INT32) return WriteParameter(link.status, param, len, paramRetSize);
  RequireValid(type == ACL_TDT_QUEUE_ROUTE_SRC_UINT32 || type == ACL_TDT_QUEUE_ROUTE_DST_UINT32,
               "there is no such parameter");
  return WriteParameter(type == ACL_TDT_QUEUE_ROUTE_SRC_UINT32 ? link.from : link.to, param, len, paramRetSize);
}

acltdtQueueRouteList* acltdtCreateQueueRouteList() { return RouteList::Create(); }
aclError acltdtDestroyQueueRouteList(const acltdtQueueRouteList* routeList) { return RouteList::Destroy(routeList); }
size_t acltdtGetQueueRouteNum(const acltdtQueueRouteList* routeList) { return RouteList::Of(routeList).size(); }

aclError acltdtAddQueueRoute(acltdtQueueRouteList* routeList, const acltdtQueueRoute* route) {
  RouteList::Of(routeList).push_back(Route::Of(route));
  return ACL_SUCCESS;
}

aclError acltdtGetQueueRoute(const acltdtQueueRouteList* routeList, size_t index, acltdtQueueRoute* route) {
  const std::vector<Link>& links = RouteList::Of(routeList);
  RequireValid(index < links.size(), "the list is not that long");
  Route::Of(route) = links[index];
  return ACL_SUCCESS;
}

aclError acltdtBindQueueRoutes(acltdtQueueRouteList* qRouteList) {
  std::vector<Link>& links = RouteList::Of(qRouteList);
  const int32_t device = CurrentDeviceId();
  Check(model::rtMemQueueInitQS(device, nullptr));
  bool all = true;
  for (Link& link : links) {
    const bool bound = std::max(link.from, link.to) < QueueTable::kFirstHostQueue &&
                       Queue(QueueDevice(device), link.from).Bind(link.to);
    link.status = bound ? ACL_TDT_QUEUE_ROUTE_BIND : ACL_TDT_QUEUE_ROUTE_UNBIND;
    all &= bound;
  }
  Require(all, "a route names a queue that does not exist, or makes a loop", static_cast<Status>(ACL_ERROR_FAILURE));
  return ACL_SUCCESS;
}

aclError acltdtUnbindQueueRoutes(acltdtQueueRouteList* qRouteList) {
  std::vector<Link>& links = RouteList::Of(qRouteList);
  Device& device = QueueDevice(CurrentDeviceId());
  for (Link& link : links) {
    Queue(device, link.from).Unbind(link.to);
    link.status = ACL_TDT_QUEUE_ROUTE_UNBIND;
  }
  return ACL_SUCCESS;
}

acltdtQueueRouteQueryInfo* acltdtCreateQueueRouteQueryInfo() { return RouteQuery::Create(); }
aclError acltdtDestroyQueueRouteQueryInfo(const acltdtQueueRouteQueryInfo* info) { return RouteQuery::Destroy(info); }

aclError acltdtSetQueueRouteQueryInfo(acltdtQueueRouteQueryInfo* param, acltdtQueueRouteQueryInfoParamType type,
                                      size_t len, const void* value) {
  Question& question = RouteQuery::Of(param);
  if (type == ACL_TDT_QUEUE_ROUTE_QUERY_MODE_ENUM) return Set(question.mode, value, len);
  if (type == ACL_TDT_QUEUE_ROUTE_QUERY_SRC_ID_UINT32) return Set(question.from, value, len);
  RequireValid(type == ACL_TDT_QUEUE_ROUTE_QUERY_DST_ID_UINT32, "there is no such parameter");
  return Set(question.to, value, len);
}

aclError acltdtQueryQueueRoutes(const acltdtQueueRouteQueryInfo* queryInfo, acltdtQueueRouteList* qRouteList) {
  std::vector<Link>& links = RouteList::Of(qRouteList);
  const Question& question = RouteQuery::Of(queryInfo);
  links.clear();
  const bool by_both = question.mode == ACL_TDT_QUEUE_ROUTE_QUERY_SRC_AND_DST;
  const bool by_source = by_both || question.mode == ACL_TDT_QUEUE_ROUTE_QUERY_SRC;
  const bool by_destination = by_both || question.mode == ACL_TDT_QUEUE_ROUTE_QUERY_DST;
  const bool abnormal = question.mode == ACL_TDT_QUEUE_ROUTE_QUERY_ABNORMAL;
  RequireValid(by_source || by_destination || abnormal, "the query's mode is not set, or unknown");
  RequireValid((!by_source || question.from) && (!by_destination || question.to), "the query lacks a queue's id");
  for (const auto& [from, to] : Queue::Routes(QueueDevice(CurrentDeviceId()))) {
    if (abnormal || (by_source && question.from != from) || (by_destination && question.to != to)) continue;
    links.push_back({from, to, ACL_TDT_QUEUE_ROUTE_BIND});
  }
  return ACL_SUCCESS;
}

}  // namespace fakenpu::model
