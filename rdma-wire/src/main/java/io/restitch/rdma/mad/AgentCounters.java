package io.restitch.rdma.mad;

/** The running totals of one {@link MadAgent}: a live view, for the agent's own thread. */
public final class AgentCounters {
  long requests;
  long responses;
  long transfers;
  long duplicatesRefused;
  long resent;
  long failures;
  long incomplete;
  long repeats;
  long staleAcks;
  long unmatched;
  long malformed;
  long unsentReplies;
  long forgottenEarly;

  AgentCounters() {}

  /** Returns how many requests were delivered. */
  public long requests() {
    return requests;
  }

  /** Returns how many responses were delivered. */
  public long responses() {
    return responses;
  }

  /** Returns how many outgoing RMPP sessions were started. */
  public long transfers() {
    return transfers;
  }

  /** Returns how many sends answered {@link SendResult#DUPLICATE}. */
  public long duplicatesRefused() {
    return duplicatesRefused;
  }

  /** Returns how many MADs went out again, after a timeout or back pressure. */
  public long resent() {
    return resent;
  }

  /** Returns how many sends reached the failure handler. */
  public long failures() {
    return failures;
  }

  /** Returns how many incoming transfers were given up. */
  public long incomplete() {
    return incomplete;
  }

  /** Returns how many segments had come before. */
  public long repeats() {
    return repeats;
  }

  /** Returns how many ACKs were out of date, or for a segment not yet sent. */
  public long staleAcks() {
    return staleAcks;
  }

  /** Returns how many MADs fitted no request, transfer or window. */
  public long unmatched() {
    return unmatched;
  }

  /** Returns how many datagrams were no MADs, or broke a rule of RMPP. */
  public long malformed() {
    return malformed;
  }

  /** Returns how many ACKs, STOPs and ABORTs were lost to back pressure. */
  public long unsentReplies() {
    return unsentReplies;
  }

  /** Returns how many ended transfers were forgotten at the limit, before their ten seconds. */
  public long forgottenEarly() {
    return forgottenEarly;
  }

  @Override
  public String toString() {
    return "requests=%d responses=%d transfers=%d duplicatesRefused=%d resent=%d"
            .formatted(requests, responses, transfers, duplicatesRefused, resent)
        + " failures=%d incomplete=%d repeats=%d staleAcks=%d unmatched=%d malformed=%d unsentReplies=%d forgottenEarly=%d"
            .formatted(
                failures,
                incomplete,
                repeats,
                staleAcks,
                unmatched,
                malformed,
                unsentReplies,
                forgottenEarly);
  }
}
