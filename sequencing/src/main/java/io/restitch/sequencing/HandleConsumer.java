package io.restitch.sequencing;

/** Takes back a handle that the caller stored under a sequence number. */
@FunctionalInterface
public interface HandleConsumer {
  /** Receives the handle that was stored under {@code sequence}. */
  void accept(int sequence, long handle);
}
