package io.restitch.reassembly;

/** Why a {@link ReassemblyTable} gave up a message or a gap. */
public enum DropReason {
  /** No new fragment came within the age limit. */
  AGED,
  /** A later message began, under {@link ReassemblyTable.Policy#DISCARD}. */
  SUPERSEDED,
  /** It grew past the limit on message size. */
  TOO_LARGE,
  /** It was the stalest when the table held too many bytes. */
  BYTE_LIMIT,
  /** It was the stalest when the table held too many fragments or gaps. */
  FRAGMENT_LIMIT,
  /** Its flow was the stalest when the table held too many flows. */
  FLOW_LIMIT,
  /** Its flow restarted at unrelated numbers more often than old epochs are kept. */
  RESTARTED,
  /** The caller reset its flow. */
  RESET,
  /** Its fragments contradict each other. Only a protocol above the table gives this reason. */
  MALFORMED,
  /** The table was closed, so no more input will come. */
  CLOSED
}
