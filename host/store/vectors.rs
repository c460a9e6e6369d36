//! The passages' vectors, all made by one model.

use super::{Index, Shelf};
use anyhow::Result;
use rusqlite::params;

const MODEL: &str = "vector_model";

impl Index<'_> {
    /// The name of the model that made the vectors; empty if there are none.
    pub fn vector_model(&self) -> Result<String> {
        self.property(MODEL)
    }

    /// Drops the vectors of any other model.
    pub fn set_vector_model(&self, model: &str) -> Result<()> {
        if self.vector_model()? == model {
            return Ok(());
        }
        let transaction = self.write()?;
        self.run("UPDATE passages SET needs_vector = 1 WHERE id IN (SELECT passage_id FROM vectors)", [])?;
        self.run("DELETE FROM vectors", [])?;
        self.set_property(MODEL, model)?;
        Ok(transaction.commit()?)
    }

    pub fn count_unembedded(&self) -> Result<usize> {
        Ok(self.db.query_row("SELECT count(*) FROM passages WHERE needs_vector", [], |row| row.get::<_, i64>(0))?
            as usize)
    }

    /// The newest passages that have no vector yet, with their text.
    pub fn unembedded(&self, most: u32) -> Result<Vec<(i64, String)>> {
        self.all("SELECT id, text FROM passages WHERE needs_vector ORDER BY at DESC LIMIT ?1", [most], |row| {
            row.try_into()
        })
    }

    /// A passage that was rewritten meanwhile stays in the queue.
    pub fn save_vectors(&self, passages: &[(i64, String)], vectors: &[Vec<u8>]) -> Result<()> {
        let transaction = self.write()?;
        for ((id, text), vector) in passages.iter().zip(vectors) {
            if self.run("UPDATE passages SET needs_vector = 0 WHERE id = ?1 AND text = ?2", params![id, text])? > 0 {
                self.run("INSERT OR REPLACE INTO vectors (passage_id, vector) VALUES (?1, ?2)", params![id, vector])?;
            }
        }
        Ok(transaction.commit()?)
    }

    /// Hands over a shelf's vectors that are newer than `serial`, and returns the serial to ask from next time.
    pub fn read_vectors(&self, shelf: &Shelf, serial: i64, mut take: impl FnMut(i64, &[u8])) -> Result<i64> {
        // The plus keeps SQLite off the index that would read the most.
        let sql = match serial {
            0 => "SELECT passage_id, vector FROM vectors WHERE +serial > ?1 AND passage_id >= ?2 AND passage_id < ?3",
            _ => "SELECT passage_id, vector FROM vectors WHERE serial > ?1 AND +passage_id >= ?2 AND +passage_id < ?3",
        };
        self.all(sql, [serial, shelf.ids.start, shelf.ids.end], |row| {
            take(row.get(0)?, row.get_ref(1)?.as_blob()?);
            Ok(())
        })?;
        Ok(self.db.query_row("SELECT coalesce(max(serial), 0) FROM vectors", [], |row| row.get(0))?)
    }
}
