/**
 * IP over InfiniBand (RFC 4391 and 4755): its header and link address, large send offload with
 * {@link LargeSend} and {@link TcpSegmenter}, and the inverse with {@link Coalescer}.
 */
@NullMarked
package io.restitch.rdma.ipoib;

import org.jspecify.annotations.NullMarked;
