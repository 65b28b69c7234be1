package io.restitch.examples.rdmadump;

import io.restitch.rdma.transport.Host;
import io.restitch.rdma.value.Hex;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Lines for people: a few aligned columns, then {@code name=value} fields. */
final class Text implements Line {
  private final StringBuilder line = new StringBuilder();
  private final Output out;
  private final Census census;

  Text(Output out, Census census) {
    this.out = out;
    this.census = census;
  }

  /** Starts any line with its frame and its seconds since the first frame, and returns it. */
  StringBuilder begin(long frame, long timeNs) {
    pad(7 - digits(frame)).append(frame);
    long micros = (timeNs - census.firstNs()) / 1000;
    long seconds = Math.abs(micros) / 1_000_000;
    pad(3 - digits(seconds)).append(micros < 0 ? '-' : ' ').append(seconds);
    // The 1 keeps the fraction's leading zeros, and then makes way for the point.
    int point = line.length();
    line.append(1_000_000 + Math.abs(micros) % 1_000_000).setCharAt(point, '.');
    return line.append(' ');
  }

  @Override
  public Line begin(Kind kind, long frame, long timeNs) {
    begin(frame, timeNs).append(kind.toString());
    pad(6 - kind.toString().length());
    return this;
  }

  @Override
  public Line route(Host source, Host destination, int destQp) {
    destination.appendTo(source.appendTo(line).append(" > "));
    return number("qp", destQp);
  }

  @Override
  public Line number(String name, long value) {
    field(name).append(value);
    return this;
  }

  @Override
  public Line hex(String name, long value) {
    Hex.append(field(name), value);
    return this;
  }

  @Override
  public Line text(String name, CharSequence value) {
    field(name).append(value);
    return this;
  }

  @Override
  public Line detail(CharSequence description) {
    line.append(" | ").append(description);
    return this;
  }

  @Override
  public Line outcome(@Nullable String reason) {
    return reason == null ? this : text("INCOMPLETE reason", reason);
  }

  @Override
  public Line missing(int runs, IntToLongFunction first, IntToLongFunction last) {
    field("missing").append('[');
    for (int run = 0; run < runs; run++) {
      line.append(run == 0 ? "" : ",").append(first.applyAsLong(run));
      if (last.applyAsLong(run) != first.applyAsLong(run)) {
        line.append("..").append(last.applyAsLong(run));
      }
    }
    line.append(']');
    return this;
  }

  @Override
  public Line payload(Payload payload) {
    out.text(field("payload"));
    payload.writeHexTo(out);
    return this;
  }

  @Override
  public void end() {
    out.line(line);
  }

  private StringBuilder field(String name) {
    return line.append(' ').append(name).append('=');
  }

  private StringBuilder pad(int spaces) {
    return line.repeat(' ', Math.max(0, spaces));
  }

  private static int digits(long value) {
    int digits = 1;
    for (; value >= 10; value /= 10) {
      digits++;
    }
    return digits;
  }
}
