/** Capture files: {@link Capture} streams their frames, and {@link PcapWriter} makes them. */
@NullMarked
package io.restitch.rdma.capture;

import org.jspecify.annotations.NullMarked;
