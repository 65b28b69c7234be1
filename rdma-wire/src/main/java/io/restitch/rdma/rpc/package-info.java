/**
 * RPC-over-RDMA version 1 (RFC 8166): its header, and whole RPC messages out of packets.
 *
 * <p>{@link io.restitch.rdma.rpc.RpcTracker} delivers calls and replies with their chunks put back.
 * {@link io.restitch.rdma.rpc.RpcHeader} and {@link io.restitch.rdma.rpc.RpcHeaderWriter} read and
 * write the transport header. A {@link io.restitch.rdma.rpc.Binding} says where an upper layer's
 * write chunks belong.
 */
@NullMarked
package io.restitch.rdma.rpc;

import org.jspecify.annotations.NullMarked;
