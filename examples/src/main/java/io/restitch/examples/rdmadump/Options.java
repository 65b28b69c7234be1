package io.restitch.examples.rdmadump;

import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A valid call.
 *
 * @param file the capture, or null for standard input
 * @param extract the folder for payloads, if they are wanted
 * @param picture where {@code plot} writes, and null for the other commands
 */
record Options(
    Command command,
    @Nullable Path file,
    Filter filter,
    boolean checkIcrc,
    boolean json,
    Set<Kind> kinds,
    boolean payload,
    @Nullable Path extract,
    @Nullable Path picture) {

  /** Returns what to call the capture in a sentence. */
  String source() {
    return file == null ? "standard input" : file.toString();
  }
}
