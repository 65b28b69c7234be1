package io.restitch.rdma.ud;

import io.restitch.rdma.transport.Host;

/**
 * One direction of a UCX connection in a capture: the packets from one queue pair to one endpoint.
 *
 * @param source the sender's port
 * @param sourceQp the sender's queue pair
 * @param destination the receiver's port
 * @param destQp the receiver's queue pair
 * @param destId the receiving endpoint's id
 */
public record UdStream(Host source, int sourceQp, Host destination, int destQp, int destId) {}
