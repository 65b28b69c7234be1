/**
 * RPC-over-RDMA version 1 (RFC 8166): its header, and whole RPC messages out of packets.
 *
 * <p>{@link io.restitch.rdma.rpc.RpcTracker} delivers calls and replies with their chunks put back.
 * {@link io.restitch.rdma.rpc.RpcHeader} and {@link io.restitch.rdma.rpc.RpcHeaderWriter} read and
 * write the transport header. A {@link io.restitch.rdma.rpc.Binding} says where an upper layer's
 * write chunks belong.
 */
// The way of a message through the tracker's parts:
//   Dispatcher      takes the transport's messages, and asks Recognizer what each SEND is
//   Backlog         holds a PendingRpc for a SEND and a Transfer for a READ or WRITE, by Direction
//   XidMatcher      pairs a reply with its call
//   Delivery        makes a message wait, or takes it through the next four to the handler
//   ChunkLayout     lists the memory that its bytes are in
//   TransferFinder  finds the transfers that fill that memory
//   Ownership       judges whether they are the message's own
//   ChunkJoiner     puts the bytes together
//   Eviction        ends whatever has waited too long, or takes too much room
@NullMarked
package io.restitch.rdma.rpc;

import org.jspecify.annotations.NullMarked;
