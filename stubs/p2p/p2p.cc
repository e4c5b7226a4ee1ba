// transfer_engine's libp2p_transfer.so: a one-way link between two processes. It answers a wrong argument with
// HCCL_E_PARA, and all that goes wrong beneath it with HCCL_E_INTERNAL.
#include "stubs/hccl/hccl.h"

namespace fakenpu::model {
namespace {

using links::Communicator;
using links::Demand;
using links::Error;

constexpr std::chrono::seconds kConnectTimeout{30};
constexpr std::chrono::seconds kTaskTimeout{65535};

Communicator& PairOf(P2PComm comm) {
  Demand(comm != nullptr, Error::kInvalid, "the communicator is null");
  return CommunicatorOf(comm, links::Group::kPair, Error::kNotFound);
}

HcclResult Transfer(void** buffers, const uint64_t* counts, HcclDataType code, uint32_t batch, P2PComm comm,
                    aclrtStream stream, bool outgoing) {
  return WithRuntimeErrorsAs(HCCL_E_INTERNAL, [&] {
    const DataType* known = FindDataType(code);
    Demand(known != nullptr && code <= HCCL_DATA_TYPE_INT128, Error::kInvalid, "there is no such data type");
    DataType type = *known;
    if (code == HCCL_DATA_TYPE_BFP16) type.size = 8;  // As the real library has it.
    links::Round round;
    for (uint32_t index = 0; index < batch; ++index) {
      void* buffer = (&NotNull(buffers, Error::kInvalid))[index];
      const uint64_t count = (&NotNull(counts, Error::kInvalid))[index];
      Demand(buffer != nullptr && count != 0, Error::kInvalid, "a buffer is null, or a count is zero");
      round.messages.push_back(
          {outgoing ? links::kReceiver : links::kSender, outgoing, BufferAt(buffer, count, type, !outgoing), ""});
    }
    Communicator& communicator = PairOf(comm);
    Demand(outgoing == (communicator.rank == links::kSender), Error::kInternal, "the link goes the other way");
    links::Queue(communicator, device::AnyStream(stream), {links::Lane::kTransfers, {std::move(round)}});
  });
}

}  // namespace

// We write no log, so it is never called.
void P2PSetLogCallback(P2pLogCallback /*callback*/) {}

HcclResult P2PGetRootInfo(HcclRootInfo* rootInfo) {
  WriteRootInfo(links::Group::kPair, NotNull(rootInfo, Error::kInvalid));
  return HCCL_SUCCESS;
}

HcclResult P2PCommInitRootInfo(const HcclRootInfo* rootInfo, P2pKind kind, P2pLink /*link*/, P2PComm* comm) {
  const links::Invitation invitation = ReadRootInfo(NotNull(rootInfo, Error::kInvalid));
  NotNull(comm, Error::kInvalid);
  Demand(kind == P2P_SENDER || kind == P2P_RECEIVER, Error::kInvalid, "an end is either a sender or a receiver");
  WithRuntimeErrorsAs(HCCL_E_RUNTIME, device::CurrentDevice);
  try {
    const auto end = std::make_shared<Communicator>(device::CurrentDevice(), invitation, links::Group::kPair, 2,
                                                    kind == P2P_SENDER ? links::kSender : links::kReceiver);
    end->patience = kTaskTimeout;
    end->Open(kConnectTimeout);
    *comm = end->handle();
  } catch (Refusal& refusal) {
    refusal.status = HCCL_E_INTERNAL;
    throw;
  }
  return HCCL_SUCCESS;
}

HcclResult P2PCommDestroy(P2PComm comm) {
  PairOf(comm).Destroy();
  return HCCL_SUCCESS;
}

HcclResult P2PSendBatch(void** sendBufs, uint64_t* counts, HcclDataType dataType, uint32_t batchSize, P2PComm comm,
                        aclrtStream stream) {
  return Transfer(sendBufs, counts, dataType, batchSize, comm, stream, true);
}

HcclResult P2PRecvBatch(void** recvBuffs, uint64_t* counts, HcclDataType dataType, uint32_t batchSize, P2PComm comm,
                        aclrtStream stream) {
  return Transfer(recvBuffs, counts, dataType, batchSize, comm, stream, false);
}

HcclResult P2PSend(void* sendBuf, uint64_t count, HcclDataType dataType, P2PComm comm, aclrtStream stream) {
  return Transfer(&sendBuf, &count, dataType, 1, comm, stream, true);
}

HcclResult P2PRecv(void* recvBuf, uint64_t count, HcclDataType dataType, P2PComm comm, aclrtStream stream) {
  return Transfer(&recvBuf, &count, dataType, 1, comm, stream, false);
}

// The real one too only checks the handle, and leaves the error as the caller set it.
HcclResult P2PGetCommAsyncError(P2PComm comm, HcclResult* /*asyncError*/) {
  PairOf(comm);
  return HCCL_SUCCESS;
}

}  // namespace fakenpu::model
