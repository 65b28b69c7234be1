package io.restitch.examples.rdmadump;

import io.restitch.rdma.transport.Host;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Prints one message after another, field by field, as text or as JSON. */
interface Line {
  /** Starts the line of a message. */
  Line begin(Kind kind, long frame, long timeNs);

  Line route(Host source, Host destination, int destQp);

  Line number(String name, long value);

  /** Adds a key or an address, which people read in hex. */
  Line hex(String name, long value);

  Line text(String name, CharSequence value);

  /** Adds what the library says of the message. */
  Line detail(CharSequence description);

  /** Adds the runs of PSNs, segments or bytes that never came. */
  Line missing(int runs, IntToLongFunction first, IntToLongFunction last);

  default Line nothingMissing() {
    return missing(0, _ -> 0, _ -> 0);
  }

  /** Says that the message is whole, or why it is not. */
  Line outcome(@Nullable String reason);

  Line payload(Payload payload);

  void end();
}
