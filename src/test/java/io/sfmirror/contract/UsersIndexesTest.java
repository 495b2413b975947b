package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.DependsOnSql;
import io.sfmirror.support.Exit;
import io.sfmirror.support.TestDatabase.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A user's unique index neither loses a row nor stops a run that leaves it satisfied. */
@DependsOnSql
class UsersIndexesTest extends ContractTest {
  private OrgObject accounts;
  private String first;

  @BeforeEach
  void addIndex() {
    accounts = s.accounts("Key__c:string:20");
    first = accounts.insert(Map.of("Name", "First", "Key__c", "K1"));
    s.load();
    s.db.execute("CREATE UNIQUE INDEX [mine] ON {sf_account} ([key__c])");
  }

  @Test
  void aNewRowTakesOverTheValueOfADeletedOne() {
    accounts.delete(first);
    accounts.insert(Map.of("Key__c", "K1"));
    s.sync().changes(inserted(1), deleted(1));
    s.assertMirrored(accounts);
  }

  @Test
  void aClashFailsTheObjectAndOverwritesNothing() {
    accounts.insert(Map.of("Name", "Second", "Key__c", "K1"));
    s.run("sync").fails(Exit.PARTIAL, "unique indexes");
    assertThat(s.db.rows("SELECT [id], [name] FROM {sf_account}"))
        .containsExactly(List.of(first, "First"));
  }

  @Test
  void theColumnIsWidenedUnderIt() {
    accounts.insert(Map.of("Key__c", "x".repeat(70)));
    List<String> statements = s.sync("--verbose").changes(inserted(1)).statements();
    // The other databases store text of any length from the start.
    if (database.is(Kind.MYSQL) || database.is(Kind.SQLSERVER)) {
      assertThat(statements).anyMatch(sql -> sql.matches(".*ALTER TABLE \\S*sf_account.*key__c.*"));
    }
    s.assertMirrored(accounts);
    assertThatThrownBy(() -> s.db.execute("UPDATE {sf_account} SET [key__c] = 'same'"))
        .as("it is still unique")
        .cause()
        .isInstanceOfSatisfying(SQLException.class, this::assertUniqueViolation);
  }

  private void assertUniqueViolation(SQLException refusal) {
    switch (database.kind()) {
      case MYSQL -> assertThat(refusal.getErrorCode()).as("ER_DUP_ENTRY").isEqualTo(1062);
      case SQLSERVER -> assertThat(refusal.getErrorCode()).as("duplicate key").isIn(2601, 2627);
      // Its driver sets no codes.
      case DUCKDB -> assertThat(refusal.getMessage()).contains("Constraint Error", "uplicate key");
      default -> assertThat(refusal.getSQLState()).as("unique_violation").isEqualTo("23505");
    }
  }
}
