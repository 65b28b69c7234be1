package io.restitch.rdma.cm;

import io.restitch.rdma.transport.Host;
import java.net.InetSocketAddress;
import java.util.Optional;

/**
 * A connection, as its handshake describes it.
 *
 * @param active the side that sent the request, by the address of its packets
 * @param passive the side that accepted it
 * @param frame the frame in which the handshake was first seen
 */
public record CmConnection(Host active, Host passive, long frame, Req request, Rep reply) {
  /** Returns the active side's queue pair. */
  public int activeQp() {
    return request.localQp();
  }

  /** Returns the passive side's queue pair. */
  public int passiveQp() {
    return request.isXrc() ? reply.localEecn() : reply.localQp();
  }

  /** Returns the PSN of the active side's first request, which the <em>passive</em> side chose. */
  public int firstPsnFromActive() {
    return reply.startingPsn();
  }

  /** Returns the PSN of the passive side's first request, which the <em>active</em> side chose. */
  public int firstPsnFromPassive() {
    return request.startingPsn();
  }

  /** Returns the path MTU of both directions, or 0 if the request's code means nothing. */
  public int mtuBytes() {
    return request.mtuBytes();
  }

  /** Returns the active side's IP address and port, if the RDMA IP CM made the connection. */
  public Optional<InetSocketAddress> activeSocket() {
    return request
        .ipHeader()
        .map(ip -> new InetSocketAddress(ip.source().toInetAddress(), ip.sourcePort()));
  }

  /** Returns the passive side's IP address and port, if the RDMA IP CM made the connection. */
  public Optional<InetSocketAddress> passiveSocket() {
    int port = request.serviceId().port();
    return request
        .ipHeader()
        .map(ip -> new InetSocketAddress(ip.destination().toInetAddress(), port));
  }

  /** Returns what the active side announced for RPC-over-RDMA. */
  public Optional<RpcPrivateData> activeRpc() {
    return RpcPrivateData.find(request.applicationData());
  }

  /** Returns what the passive side announced for RPC-over-RDMA. */
  public Optional<RpcPrivateData> passiveRpc() {
    return RpcPrivateData.find(reply.privateData());
  }

  /**
   * Prints the ends, as in {@code 192.0.2.1 qp=17 > 192.0.2.2 qp=18 service=tcp:20049 mtu=1024}.
   */
  public StringBuilder appendTo(StringBuilder text) {
    active.appendTo(text).append(" qp=").append(activeQp()).append(" > ");
    passive.appendTo(text).append(" qp=").append(passiveQp());
    return request
        .serviceId()
        .appendTo(text.append(" service="))
        .append(" mtu=")
        .append(mtuBytes());
  }

  @Override
  public String toString() {
    return appendTo(new StringBuilder()).toString();
  }
}
