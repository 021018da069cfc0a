//! Upgrading a database, with migrations that stand for a later release's.

use std::path::{Path, PathBuf};

use hookwell::{
    domain::time::Time,
    store::database::{
        connection::open_reader,
        folder::{Folder, Purpose},
        schema::{MIGRATIONS, migrate},
    },
};
use tempfile::TempDir;

const NEXT: &str = "CREATE TABLE later (key INTEGER PRIMARY KEY); UPDATE tenants SET display_name = 'migrated';";

fn current_database() -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let database = Folder::prepare(folder.path(), None, Purpose::Command, Time::default()).unwrap().database();
    (folder, database)
}

fn migrate_further(database: &Path, further: &[&str]) -> anyhow::Result<()> {
    migrate(database, &[MIGRATIONS, further].concat())
}

fn backup_of(database: &Path, further: usize) -> PathBuf {
    database.with_added_extension(format!("before-schema-{}", MIGRATIONS.len() + further))
}

/// The schema's version, and whether it has the table and the rows of [`NEXT`].
fn state(database: &Path) -> (usize, bool, bool) {
    let sql = "SELECT user_version, EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'later'), display_name IS NOT NULL
               FROM pragma_user_version, tenants WHERE id = 'default'";
    open_reader(database).unwrap().query_row(sql, [], |row| row.try_into()).unwrap()
}

const UNCHANGED: (usize, bool, bool) = (MIGRATIONS.len(), false, false);

#[test]
fn a_migration_takes_a_backup_first_that_this_release_can_use() {
    let (folder, database) = current_database();

    migrate_further(&database, &[NEXT]).unwrap();

    assert_eq!(state(&database), (MIGRATIONS.len() + 1, true, true));
    assert_eq!(state(&backup_of(&database, 1)), UNCHANGED);
    let restored = TempDir::new().unwrap();
    std::fs::copy(backup_of(&database, 1), restored.path().join("hookwell.db")).unwrap();
    std::fs::copy(folder.path().join("master.key"), restored.path().join("master.key")).unwrap();
    Folder::inspect(restored.path(), None).unwrap().verify().unwrap();
}

#[test]
fn a_database_that_is_new_or_up_to_date_is_not_backed_up() {
    let (_folder, database) = current_database();
    migrate_further(&database, &[]).unwrap();
    assert!(!backup_of(&database, 0).exists());
}

#[test]
fn a_migration_that_fails_undoes_those_before_it_and_can_be_tried_again() {
    let dangling = "PRAGMA defer_foreign_keys = ON; INSERT INTO endpoint_health (endpoint_key) VALUES (404);";
    for broken in ["DELETE FROM tenants; SELECT * FROM no_such_table;", dangling] {
        let (_folder, database) = current_database();

        let error = migrate_further(&database, &[NEXT, broken]).unwrap_err();

        assert!(error.to_string().contains("It is unchanged"), "{error:#}");
        assert_eq!(state(&database), UNCHANGED);
        migrate_further(&database, &[NEXT, "DELETE FROM later;"]).unwrap();
        assert_eq!(state(&backup_of(&database, 2)), UNCHANGED);
    }
}

#[test]
fn nothing_is_migrated_if_the_backup_cannot_be_written() {
    let (_folder, database) = current_database();
    std::fs::create_dir(backup_of(&database, 1)).unwrap();

    let error = migrate_further(&database, &[NEXT]).unwrap_err();

    assert!(error.to_string().contains("cannot back the database up"), "{error:#}");
    assert_eq!(state(&database), UNCHANGED);
}

/// SQLite has no other way to change a constraint.
#[test]
fn a_migration_can_rebuild_a_table_without_losing_the_rows_that_refer_to_it() {
    let (_folder, database) = current_database();
    let rebuild = "CREATE TABLE parents (key INTEGER PRIMARY KEY);
                   CREATE TABLE children (parent_key INTEGER REFERENCES parents ON DELETE CASCADE);
                   INSERT INTO parents VALUES (1);
                   INSERT INTO children VALUES (1);
                   CREATE TABLE rebuilt (key INTEGER PRIMARY KEY CHECK (key > 0));
                   INSERT INTO rebuilt SELECT * FROM parents;
                   DROP TABLE parents;
                   ALTER TABLE rebuilt RENAME TO parents;";

    migrate_further(&database, &[rebuild]).unwrap();

    let children = open_reader(&database).unwrap().query_row("SELECT count(*) FROM children", [], |row| row.get(0));
    assert_eq!(children, Ok(1));
}
