/**
 * The InfiniBand and RoCE transport: header views and writers, {@link
 * io.restitch.rdma.transport.Packet}, the checksums, the {@link
 * io.restitch.rdma.transport.PacketWriter} that cuts messages into packets, and the {@link
 * io.restitch.rdma.transport.TransportTracker} that puts them back together.
 */
@NullMarked
package io.restitch.rdma.transport;

import org.jspecify.annotations.NullMarked;
