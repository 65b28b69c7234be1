/**
 * Primitives that cut messages into fragments and put them back together.
 *
 * <p>Bytes are passed as a {@link java.lang.foreign.MemorySegment}, an offset and a length, which
 * covers arrays, byte buffers, mapped files and registered memory. Nothing here starts a thread,
 * takes a lock or reads a clock.
 */
@NullMarked
package io.restitch.reassembly;

import org.jspecify.annotations.NullMarked;
