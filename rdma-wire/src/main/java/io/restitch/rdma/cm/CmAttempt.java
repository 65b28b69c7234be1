package io.restitch.rdma.cm;

import io.restitch.rdma.transport.Host;

/**
 * Half a handshake.
 *
 * @param active the side that asked
 * @param passive the side that was asked
 * @param frame the frame in which the handshake was first seen
 * @param message the {@link Req}, or the {@link Rep} if no request was seen
 */
public record CmAttempt(Host active, Host passive, long frame, CmMessage message) {}
