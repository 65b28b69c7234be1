package io.restitch.reassembly;

import java.lang.foreign.MemorySegment;
import org.agrona.LangUtil;
import org.jspecify.annotations.Nullable;

/**
 * Calls the user's handlers, and keeps what they throw until the table has finished its work.
 *
 * <p>So no exception ever passes through a half-done change, and every buffer still goes back.
 */
final class Handlers {
  private final ReassemblyTable.MessageHandler messageHandler;
  private final ReassemblyTable.DropHandler dropHandler;
  private final ReassemblyTable.RestartHandler restartHandler;
  private final ReassemblyTable.@Nullable ReleaseHandler releaseHandler;
  private @Nullable Throwable failure;

  Handlers(ReassemblyTableBuilder settings) {
    messageHandler = settings.messageHandler;
    dropHandler = settings.dropHandler;
    restartHandler = settings.restartHandler;
    releaseHandler = settings.releaseHandler;
  }

  boolean borrows() {
    return releaseHandler != null;
  }

  void message(long flow, Message message) {
    try {
      messageHandler.onMessage(flow, message);
    } catch (Throwable thrown) {
      keep(thrown);
    }
  }

  void drop(long flow, DropReason reason, Missing missing) {
    try {
      dropHandler.onDrop(flow, reason, missing);
    } catch (Throwable thrown) {
      keep(thrown);
    }
  }

  void restart(long flow, int sequence) {
    try {
      restartHandler.onRestart(flow, sequence);
    } catch (Throwable thrown) {
      keep(thrown);
    }
  }

  void release(MemorySegment buffer, long offset, long tag) {
    try {
      if (releaseHandler != null) {
        releaseHandler.onRelease(buffer, offset, tag);
      }
    } catch (Throwable thrown) {
      keep(thrown);
    }
  }

  /** Throws the first exception that a handler threw since the last call, if any. */
  void rethrow() {
    Throwable thrown = failure;
    if (thrown != null) {
      failure = null;
      LangUtil.rethrowUnchecked(thrown);
    }
  }

  private void keep(Throwable thrown) {
    if (failure == null) {
      failure = thrown;
    } else if (failure != thrown && failure.getSuppressed().length == 0) {
      failure.addSuppressed(thrown);
    }
  }
}
