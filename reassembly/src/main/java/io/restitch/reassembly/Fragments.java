package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;

/** The fragments of a whole message, by their index in it: what a {@link Message} reads. */
sealed interface Fragments permits Partial, Run {
  long tagOf(int fragment);

  MemorySegment bufferOf(int fragment);

  long offsetOf(int fragment);

  int lengthOf(int fragment);

  int wireLengthOf(int fragment);
}
