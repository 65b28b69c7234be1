package io.restitch.testkit;

import io.restitch.reassembly.Position;
import java.nio.charset.StandardCharsets;

/**
 * One fragment as it arrives.
 *
 * @param flow the flow that it belongs to
 * @param sequence its number in that flow
 * @param position where it stands in its message
 * @param text its payload, one character a byte, so that a failing stream can be read
 */
public record Fragment(long flow, int sequence, Position position, String text) {
  /** Returns the payload. */
  public byte[] bytes() {
    return text.getBytes(StandardCharsets.ISO_8859_1);
  }

  @Override
  public String toString() {
    return "flow %d #%s %s \"%s\""
        .formatted(flow, Integer.toUnsignedString(sequence), position, text);
  }
}
