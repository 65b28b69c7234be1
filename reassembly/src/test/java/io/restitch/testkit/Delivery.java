package io.restitch.testkit;

import java.nio.charset.StandardCharsets;

/**
 * One whole message as it comes out of a reassembler.
 *
 * @param flow the flow that it belongs to
 * @param text its payload, one character a byte
 */
public record Delivery(long flow, String text) {
  /** Returns the delivery of these bytes. */
  public static Delivery of(long flow, byte[] bytes) {
    return new Delivery(flow, new String(bytes, StandardCharsets.ISO_8859_1));
  }

  @Override
  public String toString() {
    return "flow %d \"%s\"".formatted(flow, text);
  }
}
