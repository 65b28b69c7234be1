/**
 * Primitives that work on sequence numbers and know nothing of payload bytes.
 *
 * <p>A sequence number is an {@code int} in a {@link io.restitch.sequencing.SerialSpace}. Nothing
 * here starts a thread, takes a lock or reads a clock: an instance belongs to one thread, and time
 * is passed in as {@code nowNs}.
 */
@NullMarked
package io.restitch.sequencing;

import org.jspecify.annotations.NullMarked;
