package io.restitch.examples.rdmadump;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/** What one call of the tool did. */
record Run(int status, String out, String err) {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  static Run of(Object... args) {
    return withInput(new byte[0], args);
  }

  static Run withInput(byte[] input, Object... args) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    String[] words = Arrays.stream(args).map(String::valueOf).toArray(String[]::new);
    int status =
        RdmaDump.run(
            words, new ByteArrayInputStream(input), out, new PrintStream(err, true, UTF_8));
    return new Run(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  static JsonNode parse(String line) {
    try {
      return MAPPER.readTree(line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Checks that the capture was read to its end without a word on standard error. */
  Run ok() {
    assertThat(err).isEmpty();
    assertThat(status).isZero();
    return this;
  }

  List<String> lines() {
    return out.lines().toList();
  }

  List<JsonNode> objects() {
    return out.lines().map(Run::parse).toList();
  }

  JsonNode object() {
    assertThat(lines()).hasSize(1);
    return objects().getFirst();
  }
}
