// HCCL's transfers and collectives. As there, a count of zero succeeds before anything else is looked at.
#include <fmt/core.h>

#include "stubs/hccl/hccl.h"
#include "stubs/links/collectives.h"

namespace fakenpu::model {
namespace {

using device::Range;
using links::Blocks;
using links::Collectives;
using links::Communicator;
using links::Demand;
using links::Error;
using links::Operation;

constexpr uint64_t kMostCount = 0x7ffffffff;

// Elements of one type, and what the ranks must agree on.
class Data {
 public:
  Data(const Communicator& communicator, HcclDataType type, std::optional<uint64_t> count)
      : communicator_(communicator), code_(type), type_(FindDataType(type)), count_(count.value_or(0)) {
    Demand(count_ <= kMostCount, Error::kInvalid, "the count is too large");
    Demand(type_ != nullptr && type != HCCL_DATA_TYPE_INT128, Error::kNotSupported, "there is no such data type");
    terms_ = count ? fmt::format(" for {} {}", *count, type_->name) : fmt::format(" for {}", type_->name);
  }

  Range Read(const void* pointer) const { return BufferAt(pointer, count_, *type_, false); }
  Range Written(const void* pointer) const { return BufferAt(pointer, count_, *type_, true); }
  Range Some(const void* pointer, uint64_t count, bool write) const { return BufferAt(pointer, count, *type_, write); }
  Blocks Split(const Range& range) const { return links::Split(range, type_->size, communicator_.size); }

  // The count for each rank, in a row.
  Blocks ForEachRank(const void* pointer, bool write) const {
    return Split(Some(pointer, count_ * communicator_.size, write));
  }

  // With no displacements, in a row.
  Blocks ForEachRank(const void* pointer, const void* counts, const void* displacements, bool write,
                     size_t stride = 1) const {
    const uint64_t* each = &NotNull(static_cast<const uint64_t*>(counts));
    Blocks blocks;
    for (uint64_t rank = 0, start = 0; rank < communicator_.size; start += each[rank++ * stride]) {
      if (displacements != nullptr) start = static_cast<const uint64_t*>(displacements)[rank];
      Demand(each[rank * stride] <= kMostCount, Error::kInvalid, "a count is too large");
      blocks.push_back(BufferAt(pointer, each[rank * stride], *type_, write, start));
    }
    return blocks;
  }

  links::Combine ReduceBy(HcclReduceOp op) {
    constexpr std::array<std::pair<const char*, links::Reduction>, 4> kReductions{{{"sum", links::Reduction::kSum},
                                                                                   {"prod", links::Reduction::kProduct},
                                                                                   {"max", links::Reduction::kMax},
                                                                                   {"min", links::Reduction::kMin}}};
    Demand(type_->element.has_value(), Error::kNotSupported, "this data type cannot be reduced");
    Demand(static_cast<size_t>(op) < kReductions.size(), Error::kNotSupported, "there is no such reduction");
    Demand(op != HCCL_REDUCE_PROD || (code_ != HCCL_DATA_TYPE_INT16 && code_ != HCCL_DATA_TYPE_BFP16),
           Error::kNotSupported, "there is no product of this data type");
    terms_ += fmt::format(", {}", kReductions[op].first);
    return links::CombineFor(*type_->element, kReductions[op].second);
  }

  void RootAt(uint32_t root) {
    Demand(root < communicator_.size, Error::kInvalid, "there is no such root");
    terms_ += fmt::format(", root {}", root);
  }

  Collectives Together() const { return {communicator_, terms_}; }

  links::Message Transfer(const void* pointer, uint32_t peer, bool outgoing) const {
    Demand(peer < communicator_.size, Error::kInvalid, "there is no such rank");
    return {peer, outgoing, Some(pointer, count_, !outgoing), terms_};
  }

 private:
  const Communicator& communicator_;
  HcclDataType code_;
  const DataType* type_;
  uint64_t count_;
  std::string terms_;
};

// `plan` makes the operation of the communicator.
template <typename Plan>
HcclResult Launch(bool empty, HcclComm comm, aclrtStream stream, const Plan& plan) {
  if (empty) return HCCL_SUCCESS;
  return WithRuntimeErrorsAs(HCCL_E_RUNTIME, [&] {
    Communicator& communicator = TeamOf(comm);
    Demand(stream != nullptr, Error::kNull, "the stream is null");
    Operation operation = plan(communicator);
    links::Queue(communicator, device::Get<device::Stream>(stream), std::move(operation));
  });
}

HcclResult Transfer(void* buffer, uint64_t count, HcclDataType type, uint32_t peer, bool outgoing, HcclComm comm,
                    aclrtStream stream) {
  return Launch(count == 0, comm, stream, [&](const Communicator& own) {
    Demand(peer != own.rank, Error::kNotSupported, "the peer is the rank itself");
    return Operation{links::Lane::kTransfers, {{{Data(own, type, count).Transfer(buffer, peer, outgoing)}}}};
  });
}

const uint64_t* Numbers(const void* array) { return &NotNull(static_cast<const uint64_t*>(array)); }

void DemandApart(const void* from, const void* to) {
  Demand(from == nullptr || from != to, Error::kInvalid, "the two buffers are the same");
}

}  // namespace

HcclResult HcclSend(void* sendBuf, uint64_t count, HcclDataType dataType, uint32_t destRank, HcclComm comm,
                    aclrtStream stream) {
  return Transfer(sendBuf, count, dataType, destRank, true, comm, stream);
}

HcclResult HcclRecv(void* recvBuf, uint64_t count, HcclDataType dataType, uint32_t srcRank, HcclComm comm,
                    aclrtStream stream) {
  return Transfer(recvBuf, count, dataType, srcRank, false, comm, stream);
}

HcclResult HcclBatchSendRecv(HcclSendRecvItem* sendRecvInfo, uint32_t itemNum, HcclComm comm, aclrtStream stream) {
  return Launch(itemNum == 0, comm, stream, [&](const Communicator& own) {
    links::Round round;
    for (uint32_t index = 0; index < itemNum; ++index) {
      const HcclSendRecvItem& item = (&NotNull(sendRecvInfo))[index];
      Demand(item.sendRecvType == HCCL_SEND || item.sendRecvType == HCCL_RECV, Error::kInvalid,
             "an item is neither a send nor a receive");
      const Data data(own, item.dataType, item.count);
      if (item.count != 0)
        round.messages.push_back(data.Transfer(item.buf, item.remoteRank, item.sendRecvType == HCCL_SEND));
    }
    return Operation{links::Lane::kTransfers, {std::move(round)}};
  });
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream) {
  return Launch(false, comm, stream, [](const Communicator& own) { return Collectives(own, "").Barrier(); });
}

HcclResult HcclBroadcast(void* buf, uint64_t count, HcclDataType dataType, uint32_t root, HcclComm comm,
                         aclrtStream stream) {
  return Launch(count == 0, comm, stream, [&](const Communicator& own) {
    Data data(own, dataType, count);
    data.RootAt(root);
    return data.Together().Broadcast(data.Some(buf, count, own.rank != root), root);
  });
}

HcclResult HcclScatter(void* sendBuf, void* recvBuf, uint64_t recvCount, HcclDataType dataType, uint32_t root,
                       HcclComm comm, aclrtStream stream) {
  return Launch(recvCount == 0, comm, stream, [&](const Communicator& own) {
    Data data(own, dataType, recvCount);
    data.RootAt(root);
    return data.Together().Scatter(own.rank == root ? data.ForEachRank(sendBuf, false) : Blocks(),
                                   data.Written(recvBuf), root);
  });
}

HcclResult HcclAllGather(void* sendBuf, void* recvBuf, uint64_t sendCount, HcclDataType dataType, HcclComm comm,
                         aclrtStream stream) {
  return Launch(sendCount == 0, comm, stream, [&](const Communicator& own) {
    const Data data(own, dataType, sendCount);
    return data.Together().AllGather(data.Read(sendBuf), data.ForEachRank(recvBuf, true));
  });
}

HcclResult HcclAllGatherV(void* sendBuf, uint64_t sendCount, void* recvBuf, const void* recvCounts,
                          const void* recvDispls, HcclDataType dataType, HcclComm comm, aclrtStream stream) {
  return Launch(false, comm, stream, [&](const Communicator& own) {
    const Data data(own, dataType, std::nullopt);
    return data.Together().AllGather(data.Some(sendBuf, sendCount, false),
                                     data.ForEachRank(recvBuf, recvCounts, Numbers(recvDispls), true));
  });
}

HcclResult HcclAllReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                         HcclComm comm, aclrtStream stream) {
  return Launch(count == 0, comm, stream, [&](const Communicator& own) {
    Data data(own, dataType, count);
    const links::Combine combine = data.ReduceBy(op);
    return data.Together().AllReduce(data.Split(data.Read(sendBuf)), data.Split(data.Written(recvBuf)), combine);
  });
}

HcclResult HcclReduce(void* sendBuf, void* recvBuf, uint64_t count, HcclDataType dataType, HcclReduceOp op,
                      uint32_t root, HcclComm comm, aclrtStream stream) {
  return Launch(count == 0, comm, stream, [&](const Communicator& own) {
    Data data(own, dataType, count);
    const links::Combine combine = data.ReduceBy(op);
    data.RootAt(root);
    Demand(recvBuf != nullptr, Error::kNull, "a buffer is null");
    return data.Together().Reduce(data.Read(sendBuf), own.rank == root ? data.Written(recvBuf) : Range(), root,
                                  combine);
  });
}

HcclResult HcclReduceScatter(void* sendBuf, void* recvBuf, uint64_t recvCount, HcclDataType dataType, HcclReduceOp op,
                             HcclComm comm, aclrtStream stream) {
  return Launch(recvCount == 0, comm, stream, [&](const Communicator& own) {
    Data data(own, dataType, recvCount);
    const links::Combine combine = data.ReduceBy(op);
    return data.Together().ReduceScatter(data.ForEachRank(sendBuf, false), data.Written(recvBuf), combine);
  });
}

HcclResult HcclReduceScatterV(void* sendBuf, const void* sendCounts, const void* sendDispls, void* recvBuf,
                              uint64_t recvCount, HcclDataType dataType, HcclReduceOp op, HcclComm comm,
                              aclrtStream stream) {
  return Launch(false, comm, stream, [&](const Communicator& own) {
    Data data(own, dataType, std::nullopt);
    const links::Combine combine = data.ReduceBy(op);
    return data.Together().ReduceScatter(data.ForEachRank(sendBuf, sendCounts, Numbers(sendDispls), false),
                                         data.Some(recvBuf, recvCount, true), combine);
  });
}

HcclResult HcclAlltoAll(const void* sendBuf, uint64_t sendCount, HcclDataType sendType, const void* recvBuf,
                        uint64_t recvCount, HcclDataType recvType, HcclComm comm, aclrtStream stream) {
  return Launch(sendCount == 0 && recvCount == 0, comm, stream, [&](const Communicator& own) {
    Demand(sendCount == recvCount && sendType == recvType, Error::kInvalid, "the two counts, or types, differ");
    DemandApart(sendBuf, recvBuf);
    const Data data(own, recvType, recvCount);
    return data.Together().AllToAll(data.ForEachRank(sendBuf, false), data.ForEachRank(recvBuf, true));
  });
}

HcclResult HcclAlltoAllV(const void* sendBuf, const void* sendCounts, const void* sdispls, HcclDataType sendType,
                         const void* recvBuf, const void* recvCounts, const void* rdispls, HcclDataType recvType,
                         HcclComm comm, aclrtStream stream) {
  return Launch(false, comm, stream, [&](const Communicator& own) {
    DemandApart(sendBuf, recvBuf);
    const Data sent(own, sendType, std::nullopt);
    const Data received(own, recvType, std::nullopt);
    return received.Together().AllToAll(sent.ForEachRank(sendBuf, sendCounts, Numbers(sdispls), false),
                                        received.ForEachRank(recvBuf, recvCounts, Numbers(rdispls), true));
  });
}

HcclResult HcclAlltoAllVC(const void* sendBuf, const void* sendCountMatrix, HcclDataType sendType, const void* recvBuf,
                          HcclDataType recvType, HcclComm comm, aclrtStream stream) {
  return Launch(false, comm, stream, [&](const Communicator& own) {
    DemandApart(sendBuf, recvBuf);
    const uint64_t* matrix = Numbers(sendCountMatrix);
    const Data sent(own, sendType, std::nullopt);
    const Data received(own, recvType, std::nullopt);
    return received.Together().AllToAll(sent.ForEachRank(sendBuf, matrix + size_t{own.rank} * own.size, nullptr, false),
                                        received.ForEachRank(recvBuf, matrix + own.rank, nullptr, true, own.size));
  });
}

}  // namespace fakenpu::model
