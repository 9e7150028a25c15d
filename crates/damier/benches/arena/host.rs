//! The server's process, and a client that takes as little of the processor from it as it can.

use std::{
    io::BufRead,
    path::Path,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

pub fn allow_many_files() {
    damier_process::system::raise_open_files_limit();
}

pub struct Host {
    process: Child,
    address: String,
}

impl Host {
    pub fn start(folder: &Path) -> Host {
        let mut command = Command::new(env!("CARGO_BIN_EXE_damier"));
        command.args(["serve", "--listen", "127.0.0.1:0"]).current_dir(folder);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let first = std::io::BufReader::new(process.stdout.take().unwrap()).lines().next();
        let address = first.unwrap().unwrap().split_once("//").unwrap().1.into();
        Host { process, address }
    }

    pub async fn agent(&self) -> Agent {
        let mut link = Link::open(self, "").await;
        let name = json!({"name": fastrand::u64(..).to_string()}).to_string();
        let made: Value =
            serde_json::from_slice(link.call("POST", "/api/agents", &name).await).unwrap();
        link.key = made["apiKey"].as_str().unwrap().into();
        Agent { id: made["id"].as_str().unwrap().into(), link }
    }

    /// On Linux.
    pub fn peak_megabytes(&self) -> u64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let kilobytes = status.split_once("VmHWM:").unwrap().1.split_whitespace().next();
        kilobytes.unwrap().parse::<u64>().unwrap() * 1024 / 1_000_000
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

pub struct Agent {
    pub id: String,
    pub link: Link,
}

impl Agent {
    /// One field of the answer to a POST.
    pub async fn text(&mut self, path: &str, body: Value, field: &str) -> String {
        let answer = self.link.call("POST", path, &body.to_string()).await;
        serde_json::from_slice::<Value>(answer).unwrap()[field].as_str().unwrap().into()
    }
}

pub struct Link {
    stream: BufReader<TcpStream>,
    key: String,
    body: Vec<u8>,
}

impl Link {
    pub async fn open(host: &Host, key: &str) -> Link {
        let stream = TcpStream::connect(&host.address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Link { stream: BufReader::new(stream), key: key.into(), body: Vec::new() }
    }

    /// The body of an answer, which must be a success.
    pub async fn call(&mut self, method: &str, path: &str, body: &str) -> &[u8] {
        let succeeded = self.exchange(method, path, body).await;
        assert!(succeeded, "{}", String::from_utf8_lossy(&self.body));
        &self.body
    }

    /// Sends a request, and tells whether the answer is a success.
    pub async fn exchange(&mut self, method: &str, path: &str, body: &str) -> bool {
        let request = format!(
            "{method} {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n\
             Content-Length: {}\r\n\r\n{body}",
            self.key,
            body.len()
        );
        self.stream.write_all(request.as_bytes()).await.unwrap();
        let mut head = String::new();
        while self.stream.read_line(&mut head).await.unwrap() > 2 {}
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        self.body.resize(length.unwrap().parse().unwrap(), 0);
        self.stream.read_exact(&mut self.body).await.unwrap();
        head.starts_with("HTTP/1.1 20")
    }
}
