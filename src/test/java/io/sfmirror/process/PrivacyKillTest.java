package io.sfmirror.process;

import static io.sfmirror.support.Count.deleted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import io.sfmirror.support.TestDatabase;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The real process is killed while it hashes the values that a table already has. */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("io.sfmirror.process.KillTest#dialects")
@Slow
class PrivacyKillTest extends ScenarioTest {
  @Parameter private TestDatabase database;

  @Override
  protected TestDatabase database() {
    return database;
  }

  @Test
  void nothingIsHashedTwiceOrLost() throws IOException {
    People people = new People(s, 4);
    s.defaults.put("deletes", "flag");
    s.load();
    // Only the table has this row now, so reading it again could not mend a wrong hash.
    people.contacts.hardDelete(people.ids.get(0));
    s.passHours(1);
    s.sync().changes(deleted(1));
    people.protect("", "'type:email'");

    killAt(PausePoint.BEFORE_COMMITTING_THE_HASHES);
    assertThat(s.db.value("sf_contact", "email", people.ids.get(0))).isEqualTo(People.email(0));
    killAt(PausePoint.AFTER_COMMITTING_THE_HASHES);
    people.assertEmailsHashedWith(People.KEY);

    onceUnlocked("sync").exits(Exit.OK).changesNothing();
    people.assertEmailsHashedWith(People.KEY);
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.contains("hashes"));
  }

  private void killAt(PausePoint point) throws IOException {
    try (Child child = Child.pausedAt(point, s.arguments("sync"))) {
      child.kill();
    }
    onceUnlocked("verify");
  }

  private Result onceUnlocked(String command) {
    return IntStream.range(0, 500)
        .mapToObj(i -> s.json(command))
        .filter(result -> result.code() != Exit.POSTPONED)
        .findFirst()
        .orElseThrow();
  }
}
