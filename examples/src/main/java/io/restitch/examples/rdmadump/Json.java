package io.restitch.examples.rdmadump;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.restitch.rdma.transport.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * JSON Lines in ASCII, through Jackson's streaming writer. Jackson declares {@link IOException},
 * which {@link Output} never throws, and the trackers' listeners cannot.
 */
final class Json implements Line {
  private final StringBuilder scratch = new StringBuilder();
  private final Output out;
  private final JsonGenerator json;

  @FunctionalInterface
  private interface Step {
    void take() throws IOException;
  }

  Json(Output out) {
    this.out = out;
    JsonFactory factory =
        new JsonFactoryBuilder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .rootValueSeparator((String) null)
            .build();
    try {
      json = factory.createGenerator(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts a line's object, or an element of an array. */
  Json open() {
    return write(json::writeStartObject);
  }

  /** Starts a field that is an object. */
  Json open(String name) {
    return write(() -> json.writeObjectFieldStart(name));
  }

  Json close() {
    return write(json::writeEndObject);
  }

  Json openArray(String name) {
    return write(() -> json.writeArrayFieldStart(name));
  }

  Json element(String value) {
    return write(() -> json.writeString(value));
  }

  Json closeArray() {
    return write(json::writeEndArray);
  }

  @Override
  public Json begin(Kind kind, long frame, long timeNs) {
    return open().text("kind", kind.toString()).number("frame", frame).number("timeNs", timeNs);
  }

  @Override
  public Json route(Host source, Host destination, int destQp) {
    return host("src", source).host("dst", destination).number("qp", destQp);
  }

  @Override
  public Json number(String name, long value) {
    return write(() -> json.writeNumberField(name, value));
  }

  /** Adds a string, since many readers of JSON round numbers above 2^53. */
  @Override
  public Json hex(String name, long value) {
    return text(name, "0x" + Long.toHexString(value));
  }

  Json flag(String name, boolean value) {
    return write(() -> json.writeBooleanField(name, value));
  }

  @Override
  public Json text(String name, CharSequence value) {
    return write(() -> json.writeStringField(name, value.toString()));
  }

  @Override
  public Json detail(CharSequence description) {
    return text("detail", description);
  }

  @Override
  public Json outcome(@Nullable String reason) {
    flag("complete", reason == null);
    return reason == null ? this : text("reason", reason);
  }

  @Override
  public Json missing(int runs, IntToLongFunction first, IntToLongFunction last) {
    openArray("missing");
    for (int run = 0; run < runs; run++) {
      long[] ends = {first.applyAsLong(run), last.applyAsLong(run)};
      write(() -> json.writeArray(ends, 0, ends.length));
    }
    return closeArray();
  }

  @Override
  public Json payload(Payload payload) {
    write(() -> json.writeFieldName("payload")).write(() -> json.writeRawValue("\""));
    write(json::flush);
    payload.writeHexTo(out);
    out.write('"');
    return this;
  }

  @Override
  public void end() {
    close().write(json::flush);
    out.write('\n');
  }

  private Json host(String name, Host host) {
    scratch.setLength(0);
    return text(name, host.appendTo(scratch));
  }

  private Json write(Step step) {
    try {
      step.take();
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
