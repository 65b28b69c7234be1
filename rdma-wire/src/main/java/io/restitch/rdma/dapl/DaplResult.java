package io.restitch.rdma.dapl;

import java.util.NoSuchElementException;
import java.util.function.Function;

/**
 * A value, or the reason that there is none.
 *
 * @param <T> the type of the value
 */
public sealed interface DaplResult<T> {
  /** A success. */
  record Ok<T>(T value) implements DaplResult<T> {}

  /** A failure. */
  record Refused<T>(DaplRefusal reason) implements DaplResult<T> {}

  /** Returns the value, or throws {@link NoSuchElementException} with the reason. */
  default T orElseThrow() {
    return switch (this) {
      case Ok<T>(T value) -> value;
      case Refused<T>(DaplRefusal reason) -> throw new NoSuchElementException("refused: " + reason);
    };
  }

  /** Passes the value to the next step, or keeps the refusal. */
  default <U> DaplResult<U> flatMap(Function<T, DaplResult<U>> next) {
    return switch (this) {
      case Ok<T>(T value) -> next.apply(value);
      case Refused<T>(DaplRefusal reason) -> new Refused<>(reason);
    };
  }
}
