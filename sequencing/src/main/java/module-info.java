/** Serial numbers, fragment lists, duplicate detection and send windows. */
module io.restitch.sequencing {
  requires static transitive org.jspecify;
  requires org.agrona;

  exports io.restitch.sequencing;
}
