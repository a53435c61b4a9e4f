"""Video links, through yt-dlp."""
