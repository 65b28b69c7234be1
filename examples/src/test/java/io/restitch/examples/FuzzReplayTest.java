package io.restitch.examples;

import io.restitch.testing.FuzzTarget;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class FuzzReplayTest {
  @TestFactory
  List<DynamicTest> everyTargetSurvivesItsSeedsAndPastFindings() throws IOException {
    return FuzzTarget.replayAll();
  }
}
