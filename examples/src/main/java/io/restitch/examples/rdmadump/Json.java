package io.restitch.examples.rdmadump;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.restitch.rdma.transport.Host;
import io.restitch.rdma.value.Hex;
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
  private char[] chars = new char[64];

  /** A step that captures nothing, and so makes no garbage. */
  @FunctionalInterface
  private interface Step {
    void take(JsonGenerator json) throws IOException;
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
    return write(JsonGenerator::writeStartObject);
  }

  /** Starts a field that is an object. */
  Json open(String name) {
    return name(name).open();
  }

  Json close() {
    return write(JsonGenerator::writeEndObject);
  }

  Json openArray(String name) {
    return name(name).write(JsonGenerator::writeStartArray);
  }

  /** Adds a string to an array. */
  Json element(CharSequence value) {
    int length = value.length();
    if (length > chars.length) {
      chars = new char[2 * length];
    }
    value.getChars(0, length, chars, 0);
    try {
      json.writeString(chars, 0, length);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Json element(long value) {
    try {
      json.writeNumber(value);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Json closeArray() {
    return write(JsonGenerator::writeEndArray);
  }

  @Override
  public Json begin(Kind kind, long frame, long timeNs) {
    return open().text("kind", kind.toString()).number("frame", frame).number("timeNs", timeNs);
  }

  @Override
  public Json route(Host source, Host destination, int destQp) {
    text("src", source.appendTo(cleared()));
    return text("dst", destination.appendTo(cleared())).number("qp", destQp);
  }

  @Override
  public Json number(String name, long value) {
    return name(name).element(value);
  }

  /** Adds a string, since many readers of JSON round numbers above 2^53. */
  @Override
  public Json hex(String name, long value) {
    return text(name, Hex.append(cleared(), value));
  }

  Json flag(String name, boolean value) {
    return name(name).write(value ? to -> to.writeBoolean(true) : to -> to.writeBoolean(false));
  }

  @Override
  public Json text(String name, CharSequence value) {
    return name(name).element(value);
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
      write(JsonGenerator::writeStartArray);
      element(first.applyAsLong(run)).element(last.applyAsLong(run)).closeArray();
    }
    return closeArray();
  }

  @Override
  public Json payload(Payload payload) {
    name("payload").write(to -> to.writeRawValue("\"")).write(JsonGenerator::flush);
    payload.writeHexTo(out);
    out.write('"');
    return this;
  }

  @Override
  public void end() {
    close().write(JsonGenerator::flush);
    out.write('\n');
  }

  private StringBuilder cleared() {
    scratch.setLength(0);
    return scratch;
  }

  private Json name(String name) {
    try {
      json.writeFieldName(name);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Json write(Step step) {
    try {
      step.take(json);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
