<template>
  <nav><NuxtLink to="/">Home</NuxtLink><NuxtLink to="/team">Team</NuxtLink><NuxtLink to="/press">Press</NuxtLink></nav>
  <NuxtPage />
</template>
