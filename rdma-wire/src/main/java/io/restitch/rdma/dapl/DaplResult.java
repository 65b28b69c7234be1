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
  record Ok<T>(T value) implements DaplResult<T> {
    @Override
    public T orElseThrow() {
      return value;
    }

    @Override
    public <U> DaplResult<U> flatMap(Function<T, DaplResult<U>> next) {
      return next.apply(value);
    }
  }

  /** A failure. */
  record Refused<T>(DaplRefusal reason) implements DaplResult<T> {
    @Override
    public T orElseThrow() {
      throw new NoSuchElementException("refused: " + reason);
    }

    @Override
    public <U> DaplResult<U> flatMap(Function<T, DaplResult<U>> next) {
      return new Refused<>(reason);
    }
  }

  /** Returns the value, or throws {@link NoSuchElementException} with the reason. */
  T orElseThrow();

  /** Passes the value to the next step, or keeps the refusal. */
  <U> DaplResult<U> flatMap(Function<T, DaplResult<U>> next);
}
