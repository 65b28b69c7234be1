package io.restitch.rdma.mad;

import io.restitch.rdma.link.Link;

/** A link to a real management port, which tells a {@link MadAgent} what it must allow for. */
public interface MadLink extends Link {
  /** Returns the bits of a request's TID that come back unchanged. Linux keeps the lower half. */
  long tidMask();

  /** Returns how many path bits the port has, or {@link MadAgentBuilder#LMC_UNKNOWN}. */
  int lmc();
}
