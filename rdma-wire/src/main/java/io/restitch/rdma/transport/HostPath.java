package io.restitch.rdma.transport;

import org.jspecify.annotations.Nullable;

/** The way from one host to another, which lives as long as a flow goes either way. */
final class HostPath extends Keyed {
  final Host source;
  final Host destination;
  final long id;
  HostPath reverse = this;
  int flows;

  // The requesters that {@link Pairing} may still match: the unpaired first, then the guessed.
  @Nullable Flow firstCandidate;
  @Nullable Flow lastCandidate;

  /** The first of those candidates that have a pending READ. */
  @Nullable Flow firstReader;

  HostPath(Host source, Host destination, long id) {
    super(source, destination, 0);
    this.source = source;
    this.destination = destination;
    this.id = id;
  }
}
