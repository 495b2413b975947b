package io.sfmirror.process;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.DatabaseUser;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ServerTest;
import org.junit.jupiter.api.Test;

class MissingSchemaTest extends ServerTest {
  @Test
  void checkFailsWhereInitWouldAndItsSqlMendsThat() {
    s.insert(s.accounts(), 1);
    assertThat(s.run("check").exits(Exit.OK).out()).contains("sfmirror creates it");
    try (DatabaseUser user = new DatabaseUser(s, database)) {
      if (isMySql()) {
        // Enough to connect to the URL's database.
        user.execute("GRANT SELECT ON *.* TO %s");
      }
      String report = s.run("check").exits(Exit.DATABASE).out();
      s.run("init").fails(Exit.DATABASE, "Have an administrator run: ", "CREATE ");

      s.db.execute(
          report
              .split("Have an administrator run: ", 2)[1]
              .lines()
              .findFirst()
              .orElseThrow()
              .split("; ", -1));

      s.run("check").exits(Exit.OK);
      s.load().changes(inserted(1));
    }
  }

  @Test
  void aSchemaInWhichTheUserMayNotCreateTablesIsNamed() {
    s.accounts();
    s.db.createSchema();
    try (DatabaseUser user = new DatabaseUser(s, database)) {
      if (isMySql()) {
        user.execute("GRANT SELECT ON *.* TO %s");
      } else {
        assertThat(s.run("check").exits(Exit.DATABASE).out())
            .contains("run: GRANT USAGE, CREATE ON SCHEMA");
        user.grant("USAGE");
      }
      assertThat(s.run("check").exits(Exit.DATABASE).out())
          .contains(s.schema + " is not the schema you meant");
    }
  }
}
