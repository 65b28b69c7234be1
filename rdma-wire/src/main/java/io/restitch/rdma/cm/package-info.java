/**
 * The InfiniBand connection manager: its messages as records, and a tracker that follows
 * connections from their handshakes.
 *
 * <p>In a message, "local" always means its sender. A 5-bit timeout {@code t} is 4.096 us times
 * 2^t. Private data has a fixed size and no length field, so a record pads it with zeros.
 */
@NullMarked
package io.restitch.rdma.cm;

import org.jspecify.annotations.NullMarked;
